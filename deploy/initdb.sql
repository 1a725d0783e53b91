-- Run once with psql, as an administrator. Tactus itself needs only to own its database.
\getenv password DATABASE_PASSWORD
CREATE ROLE tactus LOGIN PASSWORD :'password';
CREATE DATABASE tactus OWNER tactus;
