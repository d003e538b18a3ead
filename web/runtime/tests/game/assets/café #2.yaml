entities:
  - { class: Sample, id: host }
