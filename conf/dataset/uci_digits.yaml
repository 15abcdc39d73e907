label: UCI digits
kind: public
role: uci_digits
files:
  uci_all.mat: sha256:ba2fc14e773927423598e42bb2435b432a3fec524102bfaa224d3385405e378e
url: https://raw.githubusercontent.com/LynnHongLiu/FSH/de7f82e757a1cb5877fa953b623c408e69743fc0/
cost: 2 MB
copy: uci_digits.npz
subfolder: cross_modal
own_split: true
checkpoint_every: 300
freeze_every: 300
about:
  any: >-
    The UCI digits (Duin's Multiple Features) have two views of one image: the "image" is its Fourier
    coefficients, and the "text" its Karhunen–Loève coefficients.
if_missing: Use dataset=digit_halves, which needs no download
