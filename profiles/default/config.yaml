# Applied to every run, under any other profile.

# File names carry a fingerprint of settings, data and code, so Snakemake's own tracking of
# code, which goes by file dates, is left off.
rerun-triggers: [mtime, params]
rerun-incomplete: true
# The workflow takes a lock of its own, which the system frees when a run is killed.
nolock: true
# Follows the rules' priorities, and starts no solver for each decision.
scheduler: greedy
