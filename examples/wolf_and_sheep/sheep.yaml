tickwise: 1
name: Sheep

layers:
  life:
    states:
      Grazing: {logic: graze}
