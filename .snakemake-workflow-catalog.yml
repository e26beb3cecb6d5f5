usage:
  mandatory-flags:
    desc: No flag is mandatory.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
