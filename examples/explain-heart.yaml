# Faithfulness, stability and overlap of SHAP values on Heart.
datasets: [heart]
split: {seed: 0} # one split for all seeds, which stability needs
baseline: raw-mlp # whose top ten features the others' are compared with
params:
  method: [pcsinit, raw-mlp]
  freeze: [30, 200] # 200 is frozen throughout
explain: true
