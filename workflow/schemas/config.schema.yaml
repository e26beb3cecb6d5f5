$schema: https://json-schema.org/draft/2020-12/schema
description: The config of cosmotension. `expected` is what an error message asks for.
type: object
additionalProperties: false
properties:
  # The library shares the first four, so their forms are in cosmotension/planning/keys.py.
  seed: true
  effective_samples: true
  simulations: true
  solver: true
  mirror: {$ref: "#/$defs/path"}
  class_cache: {$ref: "#/$defs/path"}
  sampler: {enum: [emcee, montepython], default: emcee}
  montepython:
    type: object
    additionalProperties: false
    required: [path]
    properties:
      path: {$ref: "#/$defs/path"}
      max_steps:
        {type: integer, minimum: 100, maximum: 10000000, default: 500000, expected: 100 to 10000000}
  datasets:
    {type: object, default: {}, propertyNames: {$ref: "#/$defs/name"}, additionalProperties: {$ref: "#/$defs/dataset"}}
  models:
    {type: object, default: {}, propertyNames: {$ref: "#/$defs/name"}, additionalProperties: {$ref: "#/$defs/model"}}
  chains:
    {type: object, default: {}, propertyNames: {$ref: "#/$defs/name"}, additionalProperties: {$ref: "#/$defs/chain"}}
  studies:
    {type: object, default: {}, propertyNames: {$ref: "#/$defs/name"}, additionalProperties: {$ref: "#/$defs/study"}}
  targets:
    {type: object, default: {}, propertyNames: {$ref: "#/$defs/name"}, additionalProperties: {$ref: "#/$defs/list"}}

$defs:
  text: {type: string, minLength: 1, expected: text}
  path: {type: string, minLength: 1, expected: a path}
  function: {type: string, pattern: ".:.", expected: '"file.py:function"'}
  flag: {type: boolean, expected: true or false}
  name:
    type: string
    pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,59}(?!\n)$
    expected: a name of up to 60 letters, digits, '_', '.' and '-'
  list:
    type: array
    items: {$ref: "#/$defs/text"}
    minItems: 1
    uniqueItems: true
    expected: a list of different names, as [a, b]
  mapping:
    type: object
    additionalProperties: {type: [string, integer], expected: a column's name}
    expected: "our names mapped to the file's, as {z: zHD}"
  row_labels:
    type: [string, array]
    minLength: 1
    minItems: 1
    expected: "one name for all rows, or names with their row counts, as [[TT, 45], [TE, 45]]"
  priors:
    type: object
    expected: "priors by name, as {w0: [-2, 0]}"
    propertyNames:
      {pattern: "^[A-Za-z_][A-Za-z0-9_.-]*$", expected: a name of letters and digits}

  dataset:
    type: object
    additionalProperties: false
    properties:
      base: {$ref: "#/$defs/text"}
      select: {$ref: "#/$defs/text"}
      observable: {$ref: "#/$defs/text"}
      table: {$ref: "#/$defs/path"}
      covariance: {$ref: "#/$defs/path"}
      covariance_is: {enum: [total, systematics, inverse, correlation]}
      covariance_order:
        type: [string, array]
        items: {type: [string, integer]}
        expected: "a column's name, `table`, or a list of the table's rows"
      hartlap: {type: [integer, object], expected: the number of simulations behind the covariance}
      quantity: {$ref: "#/$defs/row_labels"}
      spectrum: {$ref: "#/$defs/row_labels"}
      parameter: {$ref: "#/$defs/row_labels"}
      independent: {$ref: "#/$defs/flag"}
      columns: {$ref: "#/$defs/mapping"}
      along: {type: [string, object], expected: "a parameter, or {quantity: DV_over_rd, z: 0.15}"}
      offsets: {type: object, expected: 'offsets by name, as {low_z: {select: "z < 0.1", prior: [-0.2, 0.2]}}'}
      simulate: {type: object, expected: "its keys, as {model: w0wa, at: {w0: -0.8}}"}
      low_ell_ee: {enum: [gaussian, none]}
      calibrated: {$ref: "#/$defs/flag"}
      windows:
        type: [string, object]
        minLength: 1
        additionalProperties: {$ref: "#/$defs/path"}
        expected: "a path, or one for each spectrum, as {TT: tt.txt}"
      first_ell: {type: integer, minimum: 0, expected: "the ℓ of the first weight, such as 0 or 2"}
      normalise_windows: {$ref: "#/$defs/flag"}
      form: {enum: [D_ell, C_ell]}
      calibration: {}
      polarisation_efficiency: {}
      fiducial_rd: {}
      sources: {$ref: "#/$defs/text"}
      nz:
        type: [string, array]
        minLength: 1
        items: {$ref: "#/$defs/path"}
        expected: a path, or a list with a path for each redshift bin
      theta_unit: {$ref: "#/$defs/text"}
      theta_edges: {}
      cosebis_range: {}
      scale_cuts: {}
      alignment: {}
      alignment_slope: {}
      shifts: {}
      calibrations: {}
      parameters: {$ref: "#/$defs/priors"}
      shared: {$ref: "#/$defs/list"}
      label: {$ref: "#/$defs/text"}
      shares_objects: {type: array, items: {$ref: "#/$defs/text"}, expected: a list}

  model:
    type: object
    additionalProperties: false
    properties:
      base: {$ref: "#/$defs/text"}
      priors: {$ref: "#/$defs/priors"}
      parameters: {$ref: "#/$defs/priors"}
      dark_energy: {$ref: "#/$defs/function"}
      matter: {$ref: "#/$defs/function"}
      sound_horizon: {$ref: "#/$defs/function"}
      w_bins:
        {type: array, minItems: 2, items: {type: number}, expected: "the bins' edges, as [0, 0.5, 1]"}
      class_parameters: {type: object, expected: "priors by CLASS's names, as {alpha_s: [-0.1, 0.1]}"}
      class_settings:
        type: object
        additionalProperties: {type: [string, number, boolean, array, "null"], expected: a number or text}
      class_derived: {$ref: "#/$defs/list"}
      class_python: {$ref: "#/$defs/path"}
      max_class_runs: {type: integer, minimum: 1, maximum: 5000, expected: 1 to 5000}
      nonlinear: {enum: [hmcode, hmcode_feedback, halofit]}
      nested_at: {type: object, additionalProperties: {type: number}}
      breaks:
        {type: array, items: {type: [number, string]}, expected: "redshifts or parameters, as [0.7, z_t]"}
      derived:
        type: object
        propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$", expected: a name of letters and digits}
        additionalProperties: {$ref: "#/$defs/function"}
      label: {$ref: "#/$defs/text"}

  chain:
    type: object
    additionalProperties: false
    required: [path, model]
    properties:
      path: {$ref: "#/$defs/path"}
      model: {$ref: "#/$defs/text"}
      data: {$ref: "#/$defs/text"}
      burn_in: {type: number, minimum: 0, exclusiveMaximum: 1, expected: a fraction such as 0.3}
      names: {$ref: "#/$defs/mapping"}
      compare: {$ref: "#/$defs/list"}
      ignore: {$ref: "#/$defs/list"}
      temperature: {type: number, exclusiveMinimum: 0, expected: a number above 0}

  study:
    type: object
    expected: "a study's keys, as {kind: fit, data: desi_dr2}"
    description: Each kind has its keys in cosmotension/studies/<kind>/specification.py.
