"""From records to tables, figures, claims and the report. Nothing here trains."""
