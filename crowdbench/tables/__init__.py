"""Users' files and DataFrames -> `Crowd`. The way in is `crowdbench.tables.loading.load`."""
