tickwise: 1
layers: {flight: {states: {Flying: {logic: fly}}}}
