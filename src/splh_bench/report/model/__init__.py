"""What results, tables and figures hold. Nothing here draws or writes files."""
