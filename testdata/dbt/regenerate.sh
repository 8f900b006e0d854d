#!/bin/sh
# Builds shop/ and site/ with dbt, and saves each one's manifest and database, and
# MetricFlow's answers about site/. It needs dbt-core 1.12 with dbt-postgres and
# dbt-metricflow, jq, psql and pg_dump, and a Postgres in UTC, named by PGHOST, PGPORT
# and PGUSER, on which it may create the databases sb_dbt_shop and sb_dbt_site.
set -eu
cd "$(dirname "$0")"
here=$PWD
work=$(mktemp -d)
createdb sb_dbt_shop
createdb sb_dbt_site
trap 'dropdb sb_dbt_shop; dropdb sb_dbt_site; rm -r "$work"' EXIT
psql -qX -v ON_ERROR_STOP=1 -f raw.sql sb_dbt_shop
cp -R shop site "$work"

# build PROJECT FOLDER
build() {
	export PGDATABASE="sb_dbt_$1"
	cd "$work/$1"
	dbt build --exclude resource_type:test never_built
	# One node a line, without the macros and what differs from run to run.
	jq -c '.macros = {} | .docs = {} | .metadata |= {dbt_schema_version, dbt_version, project_name, adapter_type}
		| del(.. | .created_at?, .root_path?)' target/manifest.json |
		sed -E 's/"(model|test|seed|snapshot|source|metric|semantic_model)\.'"$1"'\.[^"]*":\{/\n&/g' >"$2/manifest.json"
	pg_dump --no-owner --rows-per-insert=100 | grep -Ev '^(--|SET |SELECT pg_catalog|\\|$)' >"$2/warehouse.sql"
}

# ask GROUPS METRICS
ask() {
	mf query --group-by "$1" --order "$1" --metrics "$2" --csv "$here/site_built/$1.csv"
}

build shop "$here"
rm -r "$work/site/OSI" # with which MetricFlow will not start
build site "$here/site_built"
sales=sales,buyers,cents,units,whole_euros,mean_paid,middle_cents,early_sales,small_rebates,slowest
sales=$sales,northern_cents,other_cents,filled_mean,cents_a_sale,units_a_sale,paid_share
conversions=visit_to_sale,converted_members,phone_conversions
ask metric_time__month "$sales,$conversions,visits,visitors,cents_due,cents_shipped,pro_cents,pro_cents_due"
ask metric_time__day "$conversions,pro_cents"
ask visit__channel "$conversions"
ask depot__region "$sales"
ask sale__state,sale__size "$sales"
cp -R "$here/site/OSI" .
build site "$here/site_built"
