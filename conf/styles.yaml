# Each method's line in every figure. A method that is not here gets a style from its name.
# The colours are Paul Tol's colour-blind-safe "muted" scheme, with black, grey and an orange.
splh: {colour: "#000000", marker: o}
splh_fitted: {colour: "#000000", marker: o, is_variant: true}
splh_balanced: {colour: "#000000", marker: "^", is_variant: true}
splh_literal: {colour: "#000000", marker: s, is_variant: true}
hcoh: {colour: "#332288", marker: s}
mihash: {colour: "#CC6677", marker: "^"}
osh: {colour: "#44AA99", marker: D}
osh_released: {colour: "#44AA99", marker: D, is_variant: true}
bsodh: {colour: "#AA4499", marker: v}
adapthash: {colour: "#999933", marker: "<"}
sketchhash: {colour: "#88CCEE", marker: ">"}
sketchhash_released: {colour: "#88CCEE", marker: ">", is_variant: true}
okh: {colour: "#DDCC77", marker: p}
hmoh: {colour: "#117733", marker: h}
anchor_ridge: {colour: "#882255", marker: P}
open_ridge: {colour: "#882255", marker: "*", is_variant: true, dashes: "-."}
classifier: {colour: "#EE7733", marker: X}
lsh: {colour: "#888888", marker: d}
sdoh: {colour: "#EE7733", marker: s, is_variant: true, dashes: ":"}
foh: {colour: "#AA4499", marker: "^", is_variant: true, dashes: ":"}
ohweu: {colour: "#999933", marker: o, is_variant: true, dashes: ":"}
oselh: {colour: "#117733", marker: v, is_variant: true, dashes: ":"}
sdoh_hc: {colour: "#332288", marker: p, is_variant: true, dashes: ":"}
itq: {colour: "#888888", marker: d, is_variant: true, dashes: ":"}
sdh: {colour: "#CC6677", marker: D, is_variant: true, dashes: ":"}
# Cross-modal methods never share a figure with those above.
ocmfh: {colour: "#88CCEE", marker: ">"}
lemon: {colour: "#999933", marker: o}
doch: {colour: "#332288", marker: s}
rohlse: {colour: "#CC6677", marker: "^"}
docmh: {colour: "#117733", marker: D}
codeword_ridge: {colour: "#882255", marker: P}
dlfh: {colour: "#888888", marker: d, is_variant: true, dashes: ":"}
# The references.
float_search: {colour: "#000000", marker: x, dashes: "--", is_level: true}
pq: {colour: "#555555", marker: "+", dashes: ":", is_level: true}
