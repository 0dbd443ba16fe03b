# Applied to every run, under any other profile.

# File names carry a fingerprint of settings, data and code, so only missing files need making.
rerun-triggers: [mtime]
rerun-incomplete: true
# The workflow takes a lock of its own, which the system frees when a run is killed.
nolock: true
# Follows the rules' priorities, and starts no solver for each decision.
scheduler: greedy
