# Is scheduled and has never run, so only the schedule needs its data.
datasets: [{name: toy, generate: ssin, rows: 30, features: 4, informative: 2}]
seeds: 1
params: {method: pcsinit, hidden_layers: 1, epochs: 2, freeze: 1}
