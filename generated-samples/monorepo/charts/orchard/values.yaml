crds:
  enabled: false
fruits: [Apple, Pear]
