rule run_fit:
    """The best fit, the evidence and the chain of one data set under one model."""
    input:
        create_input_getter("fits/{fit}"),
    output:
        "results/fits/{fit}/summary.json",
        multiext("results/fits/{fit}/chain", ".txt", ".paramnames", ".ranges"),
        "results/fits/{fit}/theory.npz",
        get_manifest_output("fits/{fit}"),
    log:
        "results/logs/fits/{fit}.log",
    wildcard_constraints:
        fit=build_fit_pattern(lambda fit: not fit.chain),
    priority: 20
    group:
        get_fit_group
    conda:
        "../../envs/cosmotension.yaml"
    threads: 1
    resources:
        **create_resources("run_fit"),
    params:
        task=create_task_getter("fits/{fit}"),
    script:
        "../scripts/run_fit.py"


rule import_chain:
    """Another sampler's chain, checked against its data if it names them."""
    input:
        create_input_getter("fits/{fit}"),
    output:
        "results/fits/{fit}/summary.json",
        multiext("results/fits/{fit}/chain", ".txt", ".paramnames", ".ranges"),
        "results/fits/{fit}/theory.npz",
        get_manifest_output("fits/{fit}"),
    log:
        "results/logs/fits/{fit}.log",
    wildcard_constraints:
        fit=build_fit_pattern(lambda fit: fit.chain),
    priority: 50
    group:
        get_fit_group
    conda:
        "../../envs/cosmotension.yaml"
    threads: 1
    resources:
        **create_resources("import_chain"),
    params:
        task=create_task_getter("fits/{fit}"),
    script:
        "../scripts/import_chain.py"
