# bakeoff run STUDY --profile slurm --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
cores: 2 # per submitted job: a bundle runs this many tuples at a time
local-cores: 2
# Each retry asks for twice the memory and three times the time. If the scheduler has ended every
# try so far, the last one only records the failure.
retries: 3
latency-wait: 60
group-components:
  short: 20
  data: 10
  blends: 20
