# For any scheduler with a submit command. This one is for PBS; replace it with yours:
# bakeoff run STUDY --profile generic --cluster-generic-submit-cmd "bsub -n {threads} ..."
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=0:{resources.runtime}:00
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
