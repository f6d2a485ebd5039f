package fairlead.manager.login;

import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.HubToken;
import fairlead.manager.config.AccessProvider;
import tools.jackson.databind.JsonNode;

/**
 * Where a MultiKueueCluster's address and credentials come from, and what is there now. Equal sources need no
 * reconnect. Each prints as the name of that place, without the credentials.
 */
public sealed interface KubeconfigSource {
    /** A kubeconfig that its owner maintains, in a Secret or a file. The manager only reads it. */
    record Fixed(String place, String base64) implements KubeconfigSource {
        @Override
        public String toString() {
            return place;
        }
    }

    /** A kubeconfig Secret that join made, and whose token the manager renews. */
    record Renewable(Meta secret, String kubeconfig, HubToken token) implements KubeconfigSource {
        String withToken(String other) {
            return kubeconfig.replace(token.text(), other);
        }

        /** Whether the two differ at most in which token of one series they hold. */
        boolean isSameLogin(Renewable other) {
            return secret.key().equals(other.secret.key())
                    && token.bindingUid().equals(other.token.bindingUid())
                    && withToken("").equals(other.withToken(""));
        }

        @Override
        public String toString() {
            return "Secret " + secret.key();
        }
    }

    /** The {@code cluster} that a ClusterProfile lists for a provider, whose plugin gives the credentials. */
    record Profile(ObjectKey profile, JsonNode cluster, AccessProvider provider) implements KubeconfigSource {
        @Override
        public String toString() {
            return "ClusterProfile " + profile;
        }
    }
}
