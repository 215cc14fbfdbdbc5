#include "Formulas.h"

#include "Errors.h"

#include "openmm/reference/SimTKOpenMMRealType.h"

#include <array>
#include <charconv>

using std::string;
using std::to_string;

namespace clusterpair::formulas {
namespace {

// Below (beta r)^2 = 1, 1 - g(r) would lose its digits in single precision, and a series takes over.
constexpr int seriesTerms = 16; // the first one left out is 3!/19! = 5e-17

// OpenMM differentiates 1/r^12 through r^24, which single precision cannot hold at a clash.
string inversePower(const string &base, int power) {
    return base + "^(-" + to_string(power) + ")";
}

string forceSwitched(int power) {
    const string scale = to_string(power) + "*" + inversePower("rv", power + 2);
    const string inner = to_string(power + 1) + "*rs";
    const string cubic = scale + "*(" + inner + "-" + to_string(power + 4) + "*rv)/(3*d^2)";
    const string quartic = scale + "*(" + inner + "-" + to_string(power + 3) + "*rv)/(4*d^3)";
    return inversePower("r", power) + "-" + inversePower("rv", power) + "-" + cubic + "*(t^3-d^3)+" +
           quartic + "*(t^4-d^4)";
}

string charmmSwitched(int power, double switchStart) {
    const int half = power / 2;
    const string outer = "(" + inversePower("r", half) + "-" + inversePower("rv", half) + ")^2/(1-(rs/rv)^" +
                         to_string(half) + ")";
    const string inner = inversePower("r", power) + "-" + inversePower("(rs*rv)", half);
    return switchStart == 0 ? outer : "select(step(r-rs), " + outer + ", " + inner + ")";
}

// What stands for r^-p.
string modifiedPower(cp_modifier modifier, double switchStart, int power) {
    switch (modifier) {
    case CP_POTENTIAL_SHIFT:
        return inversePower("r", power) + "-" + inversePower("rv", power);
    case CP_POTENTIAL_SWITCH:
        return "(1-(t/d)^3*(10-15*t/d+6*(t/d)^2))*" + inversePower("r", power);
    case CP_FORCE_SWITCH:
        return forceSwitched(power);
    case CP_CHARMM_FORCE_SWITCH:
        return charmmSwitched(power, switchStart);
    case CP_MODIFIER_NONE:
        return inversePower("r", power);
    case CP_MODIFIER_DEFAULT:
        break;
    }
    fail("no formula for the modifier ", modifier);
}

// (1 - g(distance))/distance^6, where y is (beta distance)^2.
string smoothDispersion(const string &distance, const string &y) {
    string series;
    for (int term = 1; term < seriesTerms; term++)
        series += "(1+" + y + "/" + to_string(term + 3) + "*";
    series += "1" + string(seriesTerms - 1, ')');
    const string closed = "(1-exp(-" + y + ")*(1+" + y + "+" + y + "^2/2))*" + inversePower(distance, 6);
    return "select(step(" + y + "-1), " + closed + ", beta^6/6*exp(-" + y + ")*" + series + ")";
}

constexpr const char *arithmeticSigma6 = "((sigma1+sigma2)/2)^6", *geometricSigma6 = "(sigma1*sigma2)^3";

string coefficientDefinitions(cp_combination_rule rule, bool withC4) {
    const string fromSigma6 = "; c12=c6*s6; c6=4*sqrt(epsilon1*epsilon2)*s6; s6=";
    switch (rule) {
    case CP_LORENTZ_BERTHELOT:
        return fromSigma6 + arithmeticSigma6;
    case CP_GEOMETRIC:
        return fromSigma6 + geometricSigma6;
    case CP_TYPE_TABLE:
        return string("; c12=c12Table(type1, type2); c6=c6Table(type1, type2)") +
               (withC4 ? "; c4=c4Table(type1, type2)" : "");
    }
    fail("no formula for the combination rule ", rule);
}

string meshSigma6(cp_grid_rule rule) {
    switch (rule) {
    case CP_GRID_GEOMETRIC:
        return geometricSigma6;
    case CP_GRID_LORENTZ_BERTHELOT:
        return arithmeticSigma6;
    }
    fail("no formula for the LJPME grid rule ", rule);
}

} // namespace

string number(double value) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

string define(const string &name, double value) {
    return "; " + name + "=" + number(value);
}

string lennardJones(cp_modifier modifier, double switchStart, bool withC4) {
    const auto term = [&](int power) {
        return "c" + to_string(power) + "*(" + modifiedPower(modifier, switchStart, power) + ")";
    };
    return term(12) + "-" + term(6) + (withC4 ? "-" + term(4) : "");
}

string lennardJonesDefinitions(const cp_model &model, bool withC4) {
    string coefficients = coefficientDefinitions(model.combination_rule, withC4);
    if (model.method == CP_NO_CUTOFF)
        return coefficients;
    return coefficients + "; t=max(r-rs, 0); d=rv-rs" + define("rs", model.switch_distance) +
           define("rv", cp_model_lj_cutoff(&model));
}

string meshCancellation(bool shifted) {
    const string shift = shifted ? "-" + smoothDispersion("meshCutoff", "yc") : "";
    return "c6Mesh*(" + smoothDispersion("r", "yr") + shift + ")";
}

string meshDefinitions(const cp_model &model) {
    return "; c6Mesh=4*sqrt(epsilon1*epsilon2)*" + meshSigma6(model.grid_rule) +
           "; yr=(beta*r)^2; yc=(beta*meshCutoff)^2" + define("beta", model.dispersion_mesh.alpha) +
           define("meshCutoff", cp_model_lj_cutoff(&model));
}

string chargeProductDefinition() {
    return "; qq=" + number(ONE_4PI_EPS0) + "*charge1*charge2";
}

} // namespace clusterpair::formulas
