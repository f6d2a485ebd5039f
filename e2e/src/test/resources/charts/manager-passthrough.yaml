agentUrl: wss://fairlead.example.com:443
agentIngress: {enabled: true, className: nginx}
agentTlsRoute: {enabled: true, parentRefs: [{name: edge, namespace: gateways}]}
topologySpreadConstraints:
  - {topologyKey: example.com/rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}
