title: Compare
heading: Results
datasets: [mnist]
standalone: true
appendix: [parameters, convergence, heat_map, retrieved]
parts: [main_table, parameters, streams, curves, cost, convergence, sensitivity, heat_map, ablation, retrieved]
