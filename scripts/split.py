from bakeoff.workflow.launch import run_stage

run_stage("split", snakemake)
