hubAccount: false
podLogs: false
appWrappers: true
limits: {namespaces: [ml, team-*], kinds: []}
serviceMonitor: {enabled: true}
logFormat: json
javaOptions: -Xss1m
