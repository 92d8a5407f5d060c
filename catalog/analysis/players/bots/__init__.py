"""Users' own players: functions and tables, which may answer anything."""
