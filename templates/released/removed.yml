# What the templates of earlier releases could use and today's cannot, with what to use instead.
# An error in a project's own template quotes the replacement.

# Templates, by their path under templates/.
templates:
  sections/check-losses.md.j2: Its table is now in sections/check.md.j2.
  sections/shrinkage.md.j2: Its parts are now in sections/funnel.md.j2.
  sections/standings.md.j2: Page one is now sections/ranking.md.j2.
  sections/track-record.md.j2: Its parts are now in sections/backtest.md.j2.
  standings.j2: Its phrases are in analyst.j2, and page one is sections/ranking.md.j2.

# Names, arguments, macros and members, as a template spells them. A leading dot stands for any owner.
names:
  .beaten: Use `scoring.gaps_by_verdict["clear"]`.
  .behind: Use `scoring.gaps_by_verdict`.
  .evidence: Use `duel.strength`.
  .fallers: Use `falls`.
  .qualified_rank: Use `rank`, which is now the rank on the page.
  .risers: Use `rises`.
  .new_successes: Place the part `period-changes`.
  .new_trials: Place the part `period-changes`.
  .sharing_first: Place the part `season-table`.
  .standardised: Place the part `stein-table`.
  .slightly_behind: Use `scoring.gaps_by_verdict["negligible"]`.
  .surplus: Use `gap`.
  .tied: Use `scoring.gaps_by_verdict["chance"]`.
  .typical_misses: Place the part `record-table`.
  a.against_marcel: Place the part `projection`.
  a.all_named: Use `a.columns`.
  a.axis_label: Use `units.statistic`.
  a.cell: Use `t.show`.
  a.charted: Use `a.chart(charted)`.
  a.difficulty: Use `a.mix`.
  a.firmness: Use `check.estimate.is_clear`.
  a.gap: Use `a.points`.
  a.heading: Use `headings`.
  a.leader: Place the part `finding`.
  a.left_out: Place the part `left-out`.
  a.named: Use `units.named`.
  a.next_note: Use `a.notes_on_totals(table)`.
  a.peers: Leave it out, since no report says this now.
  a.ranked: Use `a.chart(charted)`.
  a.read_as: Place the part `read-as`.
  a.record: Use `units.record`.
  a.short_records: Use `a.allowances(headline.size_trend)`.
  a.side: Use `a.ahead` and `a.behind`.
  a.sides: Use `a.standouts`.
  a.statistic: Use `units.statistic`.
  a.successes: Use `units.successes`.
  a.table: Use `t.show`.
  a.than: Use `a.ahead` and `a.behind`.
  a.trials: Use `units.attempts`.
  a.typical: Leave it out, since no report says this now.
  a.who: Use `m.who(player.name)`.
  check.against_no_history: Quote the value `loss.auto-no-history`.
  check.against_raw: Use `check.estimate`.
  check.duel: Use `check.estimate` and `check.average`.
  check.estimate_miss: Use `table.losses`.
  check.front: Use `early_leaders.players`.
  check.front_closer: Leave it out, since no report says this now.
  check.front_mean: Use the `raw`, `estimate` and `held_out` of `early_leaders`.
  check.methods: Use `table.losses`.
  check.raw_miss: Use `table.losses`.
  check.rows: Use `table.losses`.
  check.scores: Use `check.scoring.scores`.
  close: Leave it out, since no report says this now.
  coursework: Only the lab has it now. In a season's report, quote from `values`.
  credit_apart: 'Remove the test: the part `credit` is always there.'
  crowds_a_line: Use `t.show`, which decides it itself.
  difficulty.curves: Use `difficulty`, which is now the list of curves.
  difficulty.highest_mix: Leave it out, since no report says this now.
  difficulty.lowest_mix: Leave it out, since no report says this now.
  difficulty.over: Place the part `over-expected`.
  difficulty.under: Place the part `over-expected`.
  fits: Only the lab has it now. In a season's report, quote from `values`.
  fitted: Only the lab has it now. In a season's report, quote from `values`.
  has_history: Use `ranking.has_history`.
  is_own: Remove the test, since a template that is running is the one in use.
  lab_code: Place the part `code`, which prints a listing that runs alone.
  letter: 'Remove it: appendices have no letters.'
  limits: Use `coursework.floors` and `coursework.clipped`.
  loss: Only the lab has it now. In a season's report, quote from `values`.
  luck.above: Use `table.luck`, or `luck.players.named`.
  luck.below: Use `table.luck`, or `luck.players.named`.
  luck.count: Use `luck.players.count` (luck is None if there are none).
  m.outcome: Use `v.firmness(duel)`.
  max_listed: Use `table.full(on_paper).rows`.
  mse: Only the lab has it now. In a season's report, quote from `values`.
  overview.beats: Place the part `seasons-verdict`.
  overview.close_behind: Place the part `seasons-verdict`.
  overview.groups: Use `overview.table`.
  overview.lowest_and_highest: Use `course`.
  overview.pooled: Use `overview.pooled_error(method)`.
  overview.scored: Use `check`.
  plain: Leave it out, since the figure has no trend lines.
  plain_files: Use `listing().files`.
  pull: Leave it out, since the figure always shows the pull.
  ranking.bottom: Use `table.top`.
  ranking.charted: Use `charted`.
  ranking.clearly: Use `headline.standouts`.
  ranking.featured_groups: Use `table.groups`.
  ranking.front_page: Use `table.top`.
  ranking.groups_are_codes: Leave it out, since no report says this now.
  ranking.leaders: Quote the value `leader`.
  ranking.listings: Use `table.full(on_paper)`.
  ranking.lucky: Place the part `luck`.
  ranking.next_attempts: Use `settings.attempts`.
  ranking.raw_leader: Leave it out, since no report says this now.
  ranking.regular_trials: Use `ranking.groups[0].threshold`.
  ranking.rivals: Use `headline.first_place.chance_best`.
  ranking.sharing_lead: Use `headline.first_place.shared_by`.
  ranking.surely_above: Quote the value `above_average`.
  ranking.surely_below: Quote the value `below_average`.
  ranking.table: Use `table.full(on_paper)`.
  ranking.threshold: Use `ranking.groups[0].threshold`.
  ranking.top: Use `table.top`.
  ranking.trailers: Quote the value `last`.
  ranking.unlucky: Place the part `luck`.
  ranking.whole_on_front_page: Place the part `player-table`, which decides that itself.
  rate.points: In a season's report, use `rate.change(before, now)`.
  rate_format: Use `rate`.
  rates: Only the lab has it now. In a season's report, quote from `values`.
  ratio: Only the lab has it now. In a season's report, quote from `values`.
  raw: Use `fits["mle"].estimate`.
  record: Use `backtest`, as sections/backtest.md.j2 does.
  s: Use the macros of analyst.j2, as `a`.
  scored: Only the lab has it now. In a season's report, quote from `values`.
  scoring: In a season's report, use `check.scoring`.
  scoring.strength: Use the `verdict` of a gap in `scoring.gaps`.
  sheet.described: Use `sheet.places`.
  sheet.difference: Use `sheet.head_to_head`.
  sheet.field_of: Use `sheet.places`.
  sheet.moved_teams: Place the part `sheet-note`.
  sheet.shares_rank: Use `sheet.places`.
  sheet.players: Use `table.sheet`.
  shortened: Use `t.show`, which shortens teams itself.
  split: Only the lab has it now. In a season's report, quote from `values`.
  standings: Use `ranking`, or place the part `player-table`.
  t.applies: Use `t.show`, whose tables have only the columns that apply.
  t.best: Write the word yourself.
  t.for_sorting: Use `t.show` with `sortable=true`.
  t.for_typst: Use `t.show`.
  t.front_page: Place the part `top-table`.
  t.heading: Use `settings.words.column(KEY, "Your heading")`.
  t.headings: Use `settings.words.column(KEY, "Your heading")`.
  t.in_markdown: Use `t.show`, or write a Markdown table.
  t.next_note: Write the note in your own words.
  t.steps: Place the part `steps-table`.
  t.table: Print a finished table with `t.show`, or write a Markdown table.
  t.texts: Use `t.show`, which aligns its own columns.
  trials: Only the lab has it now. In a season's report, quote from `values`.
  trust: Use `model`, `outliers` and `headline.size_trend`.
  units.cells: Use the finished tables under `table`.
  units.enough: Use `units.size(units.rounded_up(trials))`.
  units.similar: Leave it out, since no report says this now.
  v.adjusted: Write `adjusted {{ test.p_adjusted|p }}`.
  v.negligible: Use `v.verdict(gap)`, for a gap in `scoring.gaps`.
  v.outcome: Use `v.firmness(duel)`.
  variance: Only the lab has it now. In a season's report, quote from `values`.

# The first argument of `draw`.
figures:
  journeys: Place the part `check-plot`.
  ranked: Use `a.chart(charted)`.
  shrinkage: Leave it out, since no report says this now.
