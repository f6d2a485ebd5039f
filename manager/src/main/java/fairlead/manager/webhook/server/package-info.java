/** Serves AdmissionReviews and ConversionReviews, and looks up what the rules need to know. */
@NullMarked
package fairlead.manager.webhook.server;

import org.jspecify.annotations.NullMarked;
