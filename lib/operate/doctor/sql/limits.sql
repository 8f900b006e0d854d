-- Whether the login's connections are limited, which a superuser's never are, and its temporary files.
SELECT rolconnlimit >= 0 AND NOT rolsuper, current_setting('temp_file_limit') <> '-1'
FROM pg_roles WHERE rolname = session_user
