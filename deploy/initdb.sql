-- Run once by a superuser, with psql. Only a superuser can add pgvector, and Tactus need not be one.
\getenv password DATABASE_PASSWORD
CREATE ROLE tactus LOGIN PASSWORD :'password';
CREATE DATABASE tactus OWNER tactus;
\connect tactus
CREATE EXTENSION vector;
