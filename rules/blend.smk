rule blend:
    """An ensemble's tuple, from the stored predictions of the other models."""
    input:
        settings=session.settings("blend"),
        table="results/<study>/jobs/{dataset}/table.parquet",
        split="results/<study>/jobs/{dataset}/{partition}/{seed}/split.npz",
        external=session.upstream("blend", "external"),
        validation=session.upstream("blend", "validation"),
        predictions=session.upstream("blend", "predictions"),
        result=session.upstream("blend", "result"),
        probes=session.upstream("blend", "probes"),
        audit=session.after_audit("blend"),
    output:
        predictions="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/predictions.parquet",
        result="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/result.json",
        probes="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/probes.zip",
        receipt="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/evaluate.done",
    log:
        text="results/<study>/logs/{dataset}/{partition}/{seed}/{model}/blend.log",
        benchmark="results/<study>/benchmarks/{dataset}/{partition}/{seed}/{model}/blend.tsv",
    wildcard_constraints:
        model=session.models(ensembles=True),
    priority: estimated.priority("blend")
    group:
        estimated.group("blend")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("blend"),
        runtime=estimated.runtime("blend"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/blend.py --settings {input.settings:q}"
        " --table {input.table:q} --split {input.split:q} --external {input.external:q}"
        " --member-validation {input.validation:q} --member-predictions {input.predictions:q}"
        " --member-result {input.result:q}"
        " --predictions {output.predictions:q} --result {output.result:q}"
        " --probes {output.probes:q} --member-probes {input.probes:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
