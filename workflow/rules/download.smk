for prefix in sorted({prefix for entry in CATALOG.values() for prefix in entry.file_prefixes}):
    bundle = re.sub(r"\W+", "_", prefix).strip("_")

    rule:
        name:
            f"download_{bundle}"
        output:
            [f"resources/data/{name}" for name in list_public_files(prefix)],
        log:
            f"results/logs/download/{bundle}.log",
        priority: 100
        localrule: True
        conda:
            "../../envs/cosmotension.yaml"
        script:
            "../scripts/download.py"


rule prepare_data:
    """Read, check and cut a data set, and factor its covariance once."""
    input:
        list_downloaded_inputs,
        create_input_getter("data/{part}"),
    output:
        directory("results/data/{part}"),
        get_manifest_output("data/{part}"),
    log:
        "results/logs/data/{part}.log",
    wildcard_constraints:
        part="[^/]+",
    priority: 100
    group:
        "data"
    conda:
        "../../envs/cosmotension.yaml"
    threads: 1
    resources:
        **create_resources("prepare_data"),
    params:
        task=create_task_getter("data/{part}"),
    script:
        "../scripts/prepare_data.py"
