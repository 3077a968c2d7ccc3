"""The report: two tables and one self-contained page, from saved tracks."""
