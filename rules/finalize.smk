rule finalize:
    """Fit a model on all labelled rows. It runs only when its file is asked for."""
    input:
        settings=session.settings("finalize"),
        table="results/<study>/jobs/{dataset}/table.parquet",
        unsampled="results/<study>/jobs/{dataset}/unsampled.parquet",
        result=session.upstream("finalize", "result"),
        audit=session.after_audit("finalize"),
    output:
        model="results/<study>/models/{dataset}/{model}.joblib",
        receipt="results/<study>/jobs/{dataset}/{model}/finalize.done",
    log:
        text="results/<study>/logs/{dataset}/{model}/finalize.log",
        benchmark="results/<study>/benchmarks/{dataset}/{model}/finalize.tsv",
    conda:
        "../envs/bakeoff.yaml"
    resources:
        **estimated.requested("finalize"),
        mem_mb=estimated.mem_mb("finalize"),
        runtime=estimated.runtime("finalize"),
    params:
        python=session.python,
        home=session.home,
        cache=f"{session.folder}/candidates",
    shell:
        "{params.python:q} {params.home:q}/scripts/finalize.py --settings {input.settings:q}"
        " --table {input.table:q} --unsampled {input.unsampled:q} --result {input.result:q}"
        " --model {output.model:q}"
        " --cache {params.cache:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
