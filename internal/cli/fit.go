package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/headrace/headrace/internal/catalog"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/display"
	"github.com/headrace/headrace/internal/number"
	"github.com/headrace/headrace/internal/op/model"
	"github.com/headrace/headrace/internal/plan"
	"github.com/headrace/headrace/prepared"
)

const fitUsage = `Learn imputation, scaling and category encoding from files, for the step apply.

Usage: headrace fit [FLAGS] FILE... -o PLAN

Example:
  headrace fit train.csv --impute median:age,income --scale standard:age,income --onehot city -o model.tftr
  headrace -i new.csv 'csv | apply model.tftr | csv'

COLUMNS are names or selectors, with commas between them. The first four flags may be repeated.

Flags:
`

func (c *Command) fit(ctx context.Context, arguments []string) error {
	var a model.FitArgs
	var f flags
	var recipeFile, from string
	set := newFlagSet()
	set.StringArrayVar(&a.Impute, "impute", nil, "fill missing values by `METHOD:COLUMNS`: mean, median, mode, zero or constant=VALUE")
	set.StringArrayVar(&a.Scale, "scale", nil, "scale by `METHOD:COLUMNS`: standard or minmax")
	set.StringArrayVar(&a.OneHot, "onehot", nil, "give `COLUMNS` one column for each category")
	set.StringArrayVar(&a.Label, "label", nil, "number the categories of `COLUMNS` from 0")
	set.StringVar(&a.Unknown, "unknown", "", "treat an unseen category by `POLICY`: error (the default), other, or ignore for -1 or all zeros")
	set.StringVar(&recipeFile, "recipe", "", "take a JSON recipe from `FILE`, in place of the flags above")
	set.StringVar(&from, "from", "", "read the rows through a `PIPELINE`, such as 'csv nulls=NA | filter \"year < 2024\"'")
	shared := f.set()
	for _, name := range []string{"input", "output", "memory", "threads", "strict", "errors", "quiet", "progress", "help"} {
		set.AddFlag(shared.Lookup(name))
	}
	if err := parseFlags(set, arguments); err != nil {
		return err
	}
	f.inputs = append(f.inputs, set.Args()...)
	switch stated := len(a.Impute)+len(a.Scale)+len(a.OneHot)+len(a.Label) > 0; {
	case f.help:
		return c.print(fitUsage + set.FlagUsages())
	case stated == (recipeFile != "") || !stated && a.Unknown != "":
		return diag.Usage("fit needs either --recipe, or some of --impute, --scale, --onehot and --label").WithFix("headrace fit --help has an example.")
	case a.Unknown != "" && len(a.OneHot)+len(a.Label) == 0:
		return diag.Usage("--unknown goes with --onehot or --label")
	case c.writesToTerminal(&f):
		return diag.Usage("a plan is not text").WithFix("Name its file with -o model.tftr.")
	}
	p, err := c.fitPlan(from, recipeFile, &a)
	if err != nil {
		return err
	}
	limits, err := f.limits()
	if err != nil {
		return err
	}
	// A plan's rows in and out say little, so only a terminal gets statistics.
	f.quiet = f.quiet || !isTerminal(c.Stderr)
	return c.execute(ctx, p, &f, limits)
}

func (c *Command) fitPlan(from, recipeFile string, a *model.FitArgs) (p *plan.Plan, err error) {
	if p = new(plan.Plan); from != "" {
		if p, err = catalog.Compile(from, c.Catalog); err != nil {
			return nil, err
		}
	}
	p.Sink = &plan.Step{Decl: model.Fit, Args: a}
	if recipeFile == "" {
		return p, nil
	}
	text, err := os.ReadFile(recipeFile)
	if err != nil {
		return nil, diag.Usage("%s", diag.System(err, "read the recipe %s", recipeFile).Message)
	}
	if a.Recipe, err = prepared.ParseRecipe(text, model.Limits()); err != nil {
		fault := model.Fault(err)
		fault.File, fault.Kind = recipeFile, diag.KindUsage
		return nil, fault
	}
	return p, nil
}

func (c *Command) show(_ context.Context, arguments []string) error {
	set := newFlagSet()
	help := set.BoolP("help", "h", false, "")
	const usage = "Usage: headrace show PLAN\n\nPrint what a plan from headrace fit has learned.\n"
	if err := parseFlags(set, arguments); err != nil {
		return err
	} else if *help {
		return c.print(usage)
	} else if set.NArg() != 1 {
		return diag.Usage("show takes one plan").WithFix("For example: headrace show model.tftr")
	}
	file, err := os.ReadFile(set.Arg(0))
	if err != nil {
		return diag.System(err, "read %s", set.Arg(0))
	}
	p, err := model.Import(set.Arg(0), file)
	if err != nil {
		return err
	}
	lines := [][]string{{"column", "step", "learned"}}
	for _, l := range p.Columns() {
		for _, step := range learnedSteps(l) {
			lines = append(lines, []string{l.Name, step[0], step[1]})
		}
	}
	return c.print(fmt.Sprintf("TFTR version %d, recipe %s\n\n", p.Version(), p.RecipeSHA256()) + display.Grid(lines, 0, func(int) bool { return false }))
}

func learnedSteps(l prepared.Learned) (steps [][2]string) {
	spell := func(value any) string {
		if text, isText := value.(string); isText {
			return strconv.Quote(text)
		}
		return number.FromFloat(value.(float64)).String()
	}
	if l.Fill != nil {
		steps = append(steps, [2]string{"impute " + l.Impute, spell(l.Fill)})
	}
	switch l.Normalize {
	case "standard":
		steps = append(steps, [2]string{"scale standard", "mean " + spell(l.Location) + ", deviation " + spell(l.Scale)})
	case "minmax":
		steps = append(steps, [2]string{"scale minmax", "min " + spell(l.Location) + ", range " + spell(l.Scale)})
	}
	var categories []string
	for _, category := range l.Categories {
		categories = append(categories, spell(category))
	}
	switch {
	case l.Encode != "none":
		steps = append(steps, [2]string{l.Encode, strings.Join(categories, ", ") + "; unknown: " + l.Unknown})
	case len(categories) > 0:
		steps = append(steps, [2]string{"categories", strings.Join(categories, ", ")})
	case len(steps) == 0:
		steps = append(steps, [2]string{"none", ""})
	}
	return steps
}
