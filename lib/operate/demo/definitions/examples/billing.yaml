version: 1
name: billing
description: Questions that the finance team asks each month.
examples:
  - question: How much was paid in each month of 2025?
    call:
      name: paid_revenue
      time_grain: month
      time_range: {start: 2025-01-01, end: 2025-12-31}
    sql: |
      select date_trunc('month', issued_at), sum(invoice_total_cents)
      from invoices
      where status = 'paid' and issued_at >= '2025-01-01' and issued_at < '2026-01-01'
      group by 1

  - question: How long do customers take to pay, by region?
    call:
      select: [workspace.region, avg(invoice.days_to_pay) as days]
    sql: |
      select w.region, avg(extract(epoch from i.paid_at - i.issued_at) / 86400)
      from invoices i join workspaces w on w.id = i.workspace_id
      group by 1

  - question: What are our receivables, by plan?
    call:
      select: [workspace.plan_tier, total_revenue as owed]
      where: invoice.status = 'open'
    sql: |
      select w.plan_tier, sum(i.invoice_total_cents)
      from invoices i join workspaces w on w.id = i.workspace_id
      where i.status = 'open'
      group by 1

  - question: How many customers have churned?
    call:
      from: workspace
      select: [count(*) as churned]
      where: exists(subscription) and not exists(subscription where subscription.canceled_at is null)
    sql: |
      select count(*) from (
        select from subscriptions group by workspace_id having bool_and(canceled_at is not null)
      ) as gone
