"""Formatting of figures, tables, pages and sentences, for any kind of study."""
