"""Who is query, database and stream, and how the features are centred."""
