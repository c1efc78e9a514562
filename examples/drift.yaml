# How far does the first layer turn from the components? The released code of PCsInit uses both rates.
datasets: [heart, ionosphere, parkinson, micromass]
params:
  method: pcsinit
  learning_rate: [0.001, 0.01]
