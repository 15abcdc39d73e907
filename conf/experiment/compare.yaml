title: Compare
heading: Results
datasets: [mnist]
standalone: true
parts: [main_table, parameters, streams, curves, cost, convergence, sensitivity, heat_map, ablation, retrieved]
