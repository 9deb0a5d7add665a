"""Storage in one schema of a PostgreSQL database with pgvector."""
