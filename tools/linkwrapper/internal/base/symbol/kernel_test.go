package symbol

import "testing"

func TestKernel(t *testing.T) {
	for _, c := range []struct{ symbol, full, short string }{
		{"plain", "plain", "plain"},
		{"_ZN4heat12_GLOBAL__N_14StepEPf", "heat::(anonymous namespace)::Step(float*)", "heat::Step"},
		{"_Z7genericIfEvPT_", "void generic<float>(float*)", "generic<float>"},
		{"_ZL2skPi__intern__720b3b42cb1bed25", "sk(int*)", "sk"},
		{"__omp_offloading_fe00_1a2b__ZN5nbody4KickEPd_l12", "nbody::Kick(double*) at line 12", "nbody::Kick:12"},
		{"_ZN3cub17CUB_200802_SM_8006detail4SortIN3std4lessIiEEEEvv", "void cub::CUB_200802_SM_800::detail::Sort<std::less<int>>()", "cub::Sort<less<int>>"},
		{
			"_Z4SortI6PolicyI60an_argument_that_is_far_too_long_to_be_shown_in_a_table_cellEiEvv",
			"void Sort<Policy<an_argument_that_is_far_too_long_to_be_shown_in_a_table_cell>, int>()", "Sort<Policy, int>",
		},
		{
			"a_name_that_is_far_too_long_to_be_shown_whole_in_any_cell_of_a_table_128x64",
			"a_name_that_is_far_too_long_to_be_shown_whole_in_any_cell_of_a_table_128x64", "a_name_that_is_far_too_long_to_be_s…ll_of_a_table_128x64",
		},
		{
			"_Z4SortI60an_argument_that_is_far_too_long_to_be_shown_in_a_table_cellfiEvv",
			"void Sort<an_argument_that_is_far_too_long_to_be_shown_in_a_table_cell, float, int>()", "Sort<…, float, int>",
		},
	} {
		if full, short := Kernel(c.symbol); full != c.full || short != c.short {
			t.Errorf("%s: got %q and %q, want %q and %q", c.symbol, full, short, c.full, c.short)
		}
	}
}
