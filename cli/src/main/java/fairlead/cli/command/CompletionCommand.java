package fairlead.cli.command;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = {
            "Prints a script that completes commands and flags.",
            "Load it with: source <(fairlead completion bash)"
        })
public final class CompletionCommand extends Subcommand implements Runnable {
    private enum Shell {
        BASH,
        ZSH
    }

    @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
    private Shell shell = Shell.BASH;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
        if (shell == Shell.ZSH) {
            // The script runs under zsh's emulation of bash's completion, which needs zsh's completion system loaded.
            invocation.out().println("(( $+functions[compdef] )) || { autoload -U compinit && compinit; }");
        }
        invocation.out().println(AutoComplete.bash("fairlead", spec.root().commandLine()));
    }
}
