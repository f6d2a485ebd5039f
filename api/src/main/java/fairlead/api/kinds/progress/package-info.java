/** The finished work that a Job carries from one attempt to the next. */
@NullMarked
package fairlead.api.kinds.progress;

import org.jspecify.annotations.NullMarked;
