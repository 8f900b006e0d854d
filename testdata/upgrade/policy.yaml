version: 1
block: [contact]
column_overrides:
  public.vessels.pennant: {sensitivity: pii}
  public.vessels.api_token: {sensitivity: public}
