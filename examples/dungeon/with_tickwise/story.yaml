tickwise: 1
signals: [confirm, select, escape]
context: {hero: {type: ActorId}, hermit: {type: Vec2}, cursor: 0, has_given: false}
on_update: cursor = 1 - cursor if select else cursor
states: {Play, Greeting, Question, Yes, No, Again, Pause, Quit, Lost, Won}
transitions:
  - {from: any, to: Pause, on: escape, push: true, do: cursor = 0}
  - {from: Pause, pop: true, when: escape or (confirm and cursor == 0)}
  - {from: Pause, to: Quit, on: confirm, clear: true}
  - {from: Play, to: Lost, when: hero.hp <= 0}
  - {from: Play, to: Won, when: "'crown' in hero.bag"}
  - {from: Play, to: Again, on: confirm, when: [has_given, hermit.distance_to(hero.pos) < 50]}
  - {from: Play, to: Greeting, on: confirm, when: hermit.distance_to(hero.pos) < 50}
  - {from: Greeting, to: Question, on: confirm, do: cursor = 0}
  - {from: Question, to: Yes, on: confirm, when: cursor == 0,
     do: [has_given = true, "spawn(loot, pos=hermit + Vec2(40, 0), item='key')"]}
  - {from: Question, to: No, on: confirm}
  - {from: [Yes, No, Again], to: Play, on: confirm}
