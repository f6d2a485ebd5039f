/** The rules that several phases share: eligibility, eviction, deadlines, adoption, and the handling of copies. */
@NullMarked
package fairlead.manager.lifecycle.rules;

import org.jspecify.annotations.NullMarked;
