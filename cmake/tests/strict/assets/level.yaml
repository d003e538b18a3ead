entities: [{ class: Crate }]
