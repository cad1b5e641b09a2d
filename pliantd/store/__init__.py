"""SQLite: a disposable cache of calendars, and the choices, requests and write log."""
