label: Wikipedia
kind: public
role: wiki
files:
  wikiData.mat: sha256:65eb91876cf7df0547165271336dd068f10d1df7bf433969622338baf410413c
url: https://raw.githubusercontent.com/Wangdi-Xidian/STMH/202372f9972b534c30f836d20216850100f7a477/
cost: 1 MB
copy: wiki.npz
subfolder: cross_modal
own_split: true
checkpoint_every: 400
freeze_every: 400
about:
  any: The Wikipedia pairs are those of Rasiwasia et al. (ACM Multimedia 2010).
if_missing: Use dataset=digit_halves, which needs no download
