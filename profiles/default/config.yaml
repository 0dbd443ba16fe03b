# Applied to every run, under any other profile.

# A job's settings file is renewed when its settings, data or code change, so Snakemake's own
# tracking of code, which goes by file dates, is left off.
rerun-triggers: [mtime, params, input]
rerun-incomplete: true
# The workflow takes a lock of its own, which the system frees when a run is killed.
nolock: true
# Follows the rules' priorities, and starts no solver for each decision.
scheduler: greedy
