SELECT inhparent, inhrelid FROM pg_inherits
