# bakeoff run STUDY --profile slurm --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
cores: 2 # per submitted job: a bundle runs this many tuples at a time
local-cores: 2
retries: 2 # each retry asks for twice the memory and three times the time
latency-wait: 60
group-components:
  short: 20
  data: 10
  blends: 20
