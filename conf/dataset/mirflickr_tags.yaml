label: MIRFlickr tags
kind: public
role: mirflickr_tags
files:
  mirflickr25k-yall.mat: sha256:a53d2ba6a5f3672b5e747aaa8b76d4af6be568d300715c6910d8c67bdef55f7e
  mirflickr25k-lall.mat: sha256:173eec1fb2603bb54c893467c127325556fbe5bc91dd7e647d136a8e4e9fd07d
url: https://raw.githubusercontent.com/LonganWANG-cs/NRCH/c2ec2e85cea57cbc0605cba004eb870eadcc000e/data/
cost: two files, 0.4 MB in all
subfolder: cross_modal
features: mirflickr25k-yall
labels: mirflickr25k-lall
queries: 1000
stream: 14000  # leaves room for validation queries, beside the test queries of five seeds
checkpoint_every: 2000
freeze_every: 2000
about:
  any: >-
    MIRFlickr's features (Huiskes and Lew, MIR 2008) are the tags that users gave each photograph, and
    not the images.
