"""Between Snakemake and the scripts: the plan of jobs, what is current, and how a job starts."""
