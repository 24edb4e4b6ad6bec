#include "src/names.h"
#include "tests/unit/support.h"

/* The names as "instance.geometry=name;", or the error. */
static const char *
parsed(const char *file)
{
    static error_report error;
    name_list names = {0};

    if (names_parse(&names, text_of(file), "n.csv", &error)) {
        char *end = error.message;

        array_for (const struct pixlog_name, name, &names)
            end += snprintf(end, 100, "%u.%d=%s;", name->instance, (int)name->geometry, name->name);
    }
    names_release(&names);
    return error.message;
}

static const char *const same_names[] = {
    "instance,geometry,name\n1,,wall\n1,2,é\n",
    "\xEF\xBB\xBFinstance,geometry,name\r\n1,,wall\r\n1,2,é",
    "instance,geometry,name\r1,,wall\r1,2,é\r",
    "sep=;\nINSTANCE;Geometry Index;Name\n1;;wall\n1,00;2,0;é\n",
    "Scene, 2\n\n,,\nName\tinstance_index\tgeometry\tnote\n\nwall\t1\t\ta,b\n\t\t\né\t1\t2\n",
    "\"instance\",\"geometry\",\"name\",,\n \"1\" , \"\" , wall ,,\n1.0,2,\"é\",,\n3,,\n",
    "1,,wall\n1,2,é\n",
    "Names\n1;2;é\n1;;wall\n",
};

START_TEST(as_spreadsheets_save_it)
{
    ck_assert_str_eq(parsed(same_names[_i]), "1.2=é;1.-1=wall;");
}
END_TEST

static const char *const refusals[][2] = {
    {"", "needs a row of headings"},
    {"mesh,title\n1,wall\n", "needs a row of headings"},
    {"instance,name\n", "has no names"},
    {"instance,name\r\n\r\n1,a\r\n-1,b\r\n", "n.csv: row 4 needs an instance index"},
    {"instance;name\n1,000;a\n", "row 2 needs an instance index"},
    {"instance,name\n16777216,a\n", "needs an instance index"},
    {"instance,geometry,name\n1,x,a\n", "needs a geometry index"},
    {"instance,name\n1,wall, west\n", "put quotes"},
    {"instance,name\n1,\"wall\n2,floor\n", "never closed"},
    {"instance,name\n1,caf\xE9\n", "CSV UTF-8"},
    {"\xFF\xFEi", "UTF-16"},
    {"instance_id,name\n,a\n", "needs an instance ID"},
    {"instance,frame,name\n1,0,a\n", "needs a frame"},
    {"InstanceID,frame,name\n1,2,a\n1,3,b\n1,2,c\n", "instance ID 1 is both"},
    {"instance,name\n1,a\n1,b\n", "instance 1 is both"},
};

START_TEST(what_is_unclear_is_refused)
{
    assert_contains(parsed(refusals[_i][0]), refusals[_i][1]);
}
END_TEST

void
names_tests(TCase *tests)
{
    tcase_add_loop_test(tests, as_spreadsheets_save_it, 0, COUNT_OF(same_names));
    tcase_add_loop_test(tests, what_is_unclear_is_refused, 0, COUNT_OF(refusals));
}
