# Shots in turn, each a list of: who fires, at whom, the keys that aim, and the news.
params: { shots: }
steps:
  - repeat:
      for: [by, at, aim, news]
      in: ${shots}
      steps:
        - use: fire.yaml
          with: { by: "${by}", at: "${at}", aim: "${aim}", news: "${news}" }
